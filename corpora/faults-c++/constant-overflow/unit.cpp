signed char limit()
{
    return 1000;
}
