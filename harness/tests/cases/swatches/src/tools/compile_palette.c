#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct record {
    char name[32];
    unsigned rgb;
};

int main(void)
{
    char name[32];
    unsigned rgb;
    while (scanf("%31s %x", name, &rgb) == 2) {
        struct record *record = malloc(sizeof *record);
        strcpy(record->name, name);
        record->rgb = rgb;
        fwrite(record, sizeof *record, 1, stdout);
    }
    return 0;
}
