int reset(int *level)
{
    return *level = 0;
}
