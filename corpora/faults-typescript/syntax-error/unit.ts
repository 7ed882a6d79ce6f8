const total: number = (1 + 2;
