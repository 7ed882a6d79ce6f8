struct s {
    int a, b;
};
void use(int);
static inline int get(struct s *p)
{
    return p->a + p->b;
}
int f(int x, int y)
{
    struct s v = {x, y};
    use(get(&v));
    return x;
}
