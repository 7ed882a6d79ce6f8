int main(void)
{
    int number = 8;
    int *pointer = number;
    return pointer == 0;
}
