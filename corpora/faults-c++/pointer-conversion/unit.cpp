int *numbers(void *memory)
{
    return memory;
}
