// Cache replays a trace of requests through least-recently-used caches of several sizes.
package main

import (
	"container/list"
	"fmt"
	"strings"
)

type entry[K comparable, V any] struct {
	key   K
	value V
}

// LRU holds the values most recently asked for.
type LRU[K comparable, V any] struct {
	capacity     int
	order        list.List
	index        map[K]*list.Element
	hits, misses int
}

// NewLRU returns an empty cache for up to capacity values.
func NewLRU[K comparable, V any](capacity int) *LRU[K, V] {
	return &LRU[K, V]{capacity: capacity, index: map[K]*list.Element{}}
}

// Get returns the value of key, and calls load if the cache lacks it.
func (c *LRU[K, V]) Get(key K, load func(K) V) V {
	if element, found := c.index[key]; found {
		c.hits++
		c.order.MoveToFront(element)
		return element.Value.(entry[K, V]).value
	}
	c.misses++
	value := load(key)
	c.index[key] = c.order.PushFront(entry[K, V]{key, value})
	if c.order.Len() > c.capacity {
		oldest := c.order.Remove(c.order.Back()).(entry[K, V])
		delete(c.index, oldest.key)
	}
	return value
}

func (c *LRU[K, V]) String() string {
	rate := 100 * float64(c.hits) / float64(c.hits+c.misses)
	return fmt.Sprintf("%d slots, %.1f%% hits", c.capacity, rate)
}

func main() {
	trace := strings.Fields("home shop home cart shop home help cart home shop pay home")
	for capacity := 1; capacity <= 4; capacity++ {
		cache := NewLRU[string, string](capacity)
		served := 0
		for _, page := range trace {
			served += len(cache.Get(page, strings.ToUpper))
		}
		fmt.Printf("%v, %d bytes served\n", cache, served)
	}
}
