int area(int width, int height);

int square(int side)
{
    return area(side);
}
