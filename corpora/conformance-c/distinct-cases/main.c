#include <stdio.h>

int main(void)
{
    switch (2) {
    case 1:
        return 1;
    case 2:
        puts("two");
    }
    return 0;
}
