import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Nested, local and anonymous classes, each of which gets a class file of its own. */
public class Inventory {
    enum Unit { PIECE, KILOGRAM, LITRE }

    record Item(String name, Unit unit, int quantity) {}

    static String formatItem(Item item) {
        return item.quantity() + switch (item.unit()) {
            case PIECE -> " x ";
            case KILOGRAM -> " kg of ";
            case LITRE -> " l of ";
        } + item.name();
    }

    public static void main(String[] arguments) {
        Map<Unit, Integer> totals = new TreeMap<>();
        for (Item item : List.of(new Item("bolt", Unit.PIECE, 40), new Item("oil", Unit.LITRE, 2))) {
            totals.merge(item.unit(), item.quantity(), Integer::sum);
            System.out.println(formatItem(item));
        }
        new Runnable() {
            @Override
            public void run() {
                totals.forEach((unit, total) -> System.out.println(unit + ": " + total));
            }
        }.run();
    }
}
