let total : int = "three"
