#define QUEUE_CAPACITY 16

struct queue {
    int items[QUEUE_CAPACITY];
    unsigned head, count;
};

static inline int queue_is_full(const struct queue *queue)
{
    return queue->count == QUEUE_CAPACITY;
}
