const total: number = 3;
