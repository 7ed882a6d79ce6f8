#include <limits.h>
#include <stdio.h>

int main(void)
{
    unsigned zero = 0;
    printf("%d\n", zero - 1 == UINT_MAX);
    return 0;
}
