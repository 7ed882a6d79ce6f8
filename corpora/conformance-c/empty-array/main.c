int main(void)
{
    int none[0];
    return sizeof none;
}
