signed char limit(void)
{
    return 100;
}
