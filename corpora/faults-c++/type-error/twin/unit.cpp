struct Point {
    int x;
};

int across(Point p)
{
    return p.x;
}
