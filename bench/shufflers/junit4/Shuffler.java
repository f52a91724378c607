import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs classes of JUnit 3 and 4 tests in a seeded order. Takes the file for the outcomes, the seed and the classes. */
public final class Shuffler {
    private Shuffler() {}

    public static void main(String[] arguments) throws Exception {
        Random chance = new Random(Long.parseLong(arguments[1]));
        List<String> classes = new ArrayList<>(Arrays.asList(arguments).subList(2, arguments.length));
        Collections.shuffle(classes, chance);
        Map<Description, Long> places = new HashMap<>();
        Comparator<Description> order =
                Comparator.comparing(it -> places.computeIfAbsent(it, key -> chance.nextLong()));
        try (PrintWriter out = new PrintWriter(arguments[0], "UTF-8")) {
            JUnitCore junit = new JUnitCore();
            junit.addListener(new RunListener() {
                @Override
                public void testFinished(Description test) {
                    out.println("passed " + method(test));
                }

                @Override
                public void testFailure(Failure failure) {
                    out.println("failed " + method(failure.getDescription()));
                }
            });
            for (String name : classes) {
                junit.run(Request.aClass(Class.forName(name)).sortWith(order));
            }
        }
        System.exit(0);
    }

    private static String method(Description test) {
        return test.getClassName() + "#" + String.valueOf(test.getMethodName()).split("\\[")[0];
    }
}
