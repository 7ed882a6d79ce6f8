int twice(int count)
{
    return 2 * cuont;
}
