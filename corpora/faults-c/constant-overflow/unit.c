signed char limit(void)
{
    return 1000;
}
