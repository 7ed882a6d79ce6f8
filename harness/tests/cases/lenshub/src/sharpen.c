int sharpen_pixel(int centre, int mean)
{
    return 2 * centre - mean;
}
