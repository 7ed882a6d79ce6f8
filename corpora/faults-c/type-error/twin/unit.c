struct point {
    int x;
};

int across(struct point p)
{
    return p.x;
}
