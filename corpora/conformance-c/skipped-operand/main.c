#include <stdio.h>

int main(void)
{
    int calls = 0;
    int either = 1 || ++calls;
    int both = 0 && ++calls;
    printf("%d %d %d\n", either, both, calls);
    return 0;
}
