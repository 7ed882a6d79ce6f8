struct p {
    int x, y;
};
int area(struct p);
