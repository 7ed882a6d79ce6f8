public class Main {
    public static void main(String[] arguments) {
        var sum = new Expression.Sum(new Expression.Constant(2), new Expression.Constant(4));
        System.out.println(new Expression.Product(sum, new Expression.Constant(7)).evaluate());
    }
}
