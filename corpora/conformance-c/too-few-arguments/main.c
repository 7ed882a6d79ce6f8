static int area(int width, int height)
{
    return width * height;
}

int main(void)
{
    return area(0);
}
