#include "public_key.h"
#include <stdio.h>
int main(void)
{
    return fwrite(public_key, sizeof public_key, 1, stdout) != 1;
}
