module spelling

go 1.18
