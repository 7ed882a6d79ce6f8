const total: number = "three";
