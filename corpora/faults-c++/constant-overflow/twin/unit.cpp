signed char limit()
{
    return 100;
}
