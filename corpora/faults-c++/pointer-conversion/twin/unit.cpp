int *numbers(void *memory)
{
    return static_cast<int *>(memory);
}
