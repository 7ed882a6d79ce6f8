// Rank plane figures by compactness, with virtual calls and exceptions.
#include <algorithm>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr double pi = 3.141592653589793;

class Shape {
  public:
    virtual ~Shape() = default;
    virtual std::string name() const = 0;
    virtual double area() const = 0;
    virtual double perimeter() const = 0;

    // One for a circle, and less for every other figure.
    double compactness() const { return 4 * pi * area() / (perimeter() * perimeter()); }

  protected:
    static double positive(double length)
    {
        if (!(length > 0))
            throw std::invalid_argument("not a length: " + std::to_string(length));
        return length;
    }
};

class Circle final : public Shape {
  public:
    explicit Circle(double radius) : radius_(positive(radius)) {}
    std::string name() const override { return "circle"; }
    double area() const override { return pi * radius_ * radius_; }
    double perimeter() const override { return 2 * pi * radius_; }

  private:
    double radius_;
};

class Rectangle final : public Shape {
  public:
    Rectangle(double width, double height) : width_(positive(width)), height_(positive(height)) {}
    std::string name() const override { return width_ == height_ ? "square" : "rectangle"; }
    double area() const override { return width_ * height_; }
    double perimeter() const override { return 2 * (width_ + height_); }

  private:
    double width_, height_;
};

using Shapes = std::vector<std::unique_ptr<Shape>>;

template <typename Kind, typename... Lengths> void add(Shapes &shapes, Lengths... lengths)
{
    try {
        shapes.push_back(std::make_unique<Kind>(lengths...));
    } catch (const std::invalid_argument &error) {
        std::printf("skipped: %s\n", error.what());
    }
}

} // namespace

int main()
{
    Shapes shapes;
    add<Rectangle>(shapes, 8.0, 0.5);
    add<Circle>(shapes, 1.5);
    add<Circle>(shapes, -2.0);
    add<Rectangle>(shapes, 3.0, 3.0);

    std::sort(shapes.begin(), shapes.end(),
              [](const auto &a, const auto &b) { return a->compactness() > b->compactness(); });
    for (const auto &shape : shapes)
        std::printf("%-10s area %6.3f, compactness %.3f\n", shape->name().c_str(), shape->area(),
                    shape->compactness());
}
