#include <stdio.h>

int main(void)
{
    int row[3] = {[1] = 5};
    printf("%d %d %d\n", row[0], row[1], row[2]);
    return 0;
}
