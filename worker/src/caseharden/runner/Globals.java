package caseharden.runner;

import java.io.InputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;

/** The state of the JDK that tests commonly change, and that a fresh loader alone would not reset. */
final class Globals {
    // Asking for the zone sets a system property, so it comes before the copy of those.
    private final TimeZone zone = TimeZone.getDefault();
    private final Properties properties = (Properties) System.getProperties().clone();
    private final Locale locale = Locale.getDefault();
    private final Locale displayLocale = Locale.getDefault(Locale.Category.DISPLAY);
    private final Locale formatLocale = Locale.getDefault(Locale.Category.FORMAT);
    private final InputStream in = System.in;
    private final PrintStream out = System.out;
    private final PrintStream err = System.err;
    private final Thread.UncaughtExceptionHandler handler = Thread.getDefaultUncaughtExceptionHandler();

    /** Names the settings that differ now. The streams are left out, since frameworks replace them. */
    List<String> changes() {
        List<String> changes = new ArrayList<>();
        Properties now = System.getProperties();
        if (!now.equals(properties)) {
            Set<Object> names = new HashSet<>(properties.keySet());
            names.addAll(now.keySet());
            names.removeIf(name -> Objects.equals(now.get(name), properties.get(name)));
            names.forEach(name -> changes.add("property " + name));
        }
        if (!Locale.getDefault().equals(locale) || !Locale.getDefault(Locale.Category.FORMAT).equals(formatLocale)) {
            changes.add("default locale");
        }
        if (!TimeZone.getDefault().equals(zone)) {
            changes.add("default time zone");
        }
        return changes;
    }

    void restore() {
        System.setProperties((Properties) properties.clone());
        TimeZone.setDefault(zone);
        Locale.setDefault(locale);
        Locale.setDefault(Locale.Category.DISPLAY, displayLocale);
        Locale.setDefault(Locale.Category.FORMAT, formatLocale);
        System.setIn(in);
        System.setOut(out);
        System.setErr(err);
        Thread.setDefaultUncaughtExceptionHandler(handler);
    }
}
