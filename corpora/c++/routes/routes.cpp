// Shortest routes through a weighted graph, by Dijkstra's algorithm.
#include <cstdio>
#include <functional>
#include <map>
#include <queue>
#include <string>
#include <utility>
#include <vector>

template <typename Node, typename Weight> class Graph {
  public:
    void connect(const Node &a, const Node &b, Weight weight)
    {
        edges_[a].push_back({b, weight});
        edges_[b].push_back({a, weight});
    }

    // The distance from `start` to each node that it reaches.
    std::map<Node, Weight> distances(const Node &start) const
    {
        using Visit = std::pair<Weight, const Node *>;
        std::priority_queue<Visit, std::vector<Visit>, std::greater<Visit>> frontier;
        std::map<Node, Weight> settled;

        frontier.emplace(Weight{}, &start);
        while (!frontier.empty()) {
            const Visit visit = frontier.top();
            frontier.pop();
            if (!settled.emplace(*visit.second, visit.first).second)
                continue;
            for (const Edge &edge : edges_.at(*visit.second))
                frontier.emplace(visit.first + edge.weight, &edge.to);
        }
        return settled;
    }

  private:
    struct Edge {
        Node to;
        Weight weight;
    };

    std::map<Node, std::vector<Edge>> edges_;
};

int main()
{
    const struct {
        const char *from, *to;
        double kilometres;
    } roads[] = {{"harbour", "mill", 2.5}, {"harbour", "quarry", 9.0}, {"mill", "orchard", 1.25},
                 {"orchard", "quarry", 3.5}, {"quarry", "summit", 4.75}};

    Graph<std::string, double> island;
    for (const auto &road : roads)
        island.connect(road.from, road.to, road.kilometres);
    for (const auto &place : island.distances("harbour"))
        std::printf("%-8s %6.2f km\n", place.first.c_str(), place.second);
}
