/** A sealed hierarchy, whose permitted subclasses the compiler lists by itself. */
public sealed interface Expression {
    int evaluate();

    record Constant(int value) implements Expression {
        public int evaluate() {
            return value;
        }
    }

    record Sum(Expression left, Expression right) implements Expression {
        public int evaluate() {
            return left.evaluate() + right.evaluate();
        }
    }

    record Product(Expression left, Expression right) implements Expression {
        public int evaluate() {
            return left.evaluate() * right.evaluate();
        }
    }
}
