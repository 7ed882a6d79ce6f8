let total : int = 3
