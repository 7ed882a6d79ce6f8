/* An accumulator machine whose table of functions needs relocations. It needs no library. */
typedef long Operation(long accumulator, long operand);

static long add_operand(long accumulator, long operand)
{
    return accumulator + operand;
}

static long multiply_by_operand(long accumulator, long operand)
{
    return accumulator * operand;
}

Operation *operations[] = {add_operand, multiply_by_operand};
volatile unsigned char code[] = {0, 3, 1, 7, 0, 21};

int main(void)
{
    long accumulator = 0;
    for (unsigned offset = 0; offset < sizeof code; offset += 2)
        accumulator = operations[code[offset]](accumulator, code[offset + 1]);
    return accumulator != 42;
}
