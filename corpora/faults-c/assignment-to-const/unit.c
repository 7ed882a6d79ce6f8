int reset(const int *level)
{
    return *level = 0;
}
