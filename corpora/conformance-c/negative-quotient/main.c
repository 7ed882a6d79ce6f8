#include <stdio.h>

int main(void)
{
    int dividend = -7;
    printf("%d %d\n", dividend / 2, dividend % 2);
    return 0;
}
