package caseharden.runner;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;

/** Notices when the committed rows of a database in memory change. */
final class Tables {
    private static final int MOST_ROWS = 1000;
    private static final int PATIENCE_SECONDS = 2;

    private final DataSource source;
    private Map<String, Long> sums;

    private Tables(DataSource source) {
        this.source = source;
        sums = read();
    }

    /** Null for any other bean. It never connects to find out, since a database elsewhere is not ours to open. */
    static Tables of(Object bean) {
        return bean instanceof DataSource && isInMemory(bean) ? new Tables((DataSource) bean) : null;
    }

    private static boolean isInMemory(Object source) {
        for (String getter : new String[] {"getJdbcUrl", "getUrl", "getURL"}) {
            try {
                return String.valueOf(source.getClass().getMethod(getter).invoke(source))
                        .matches("jdbc:(h2|hsqldb):mem:.*|jdbc:derby:memory:.*");
            } catch (ReflectiveOperationException | RuntimeException ofAnotherPool) {
                // The next getter may be its own.
            }
        }
        return source.getClass().getName().startsWith("org.springframework.jdbc.datasource.embedded.");
    }

    /** Names the tables that have changed since the last call. Null once the database is gone. */
    List<String> takeChanges() {
        Map<String, Long> before = sums;
        sums = before == null ? null : read();
        if (sums == null) {
            return null;
        }
        List<String> changed = new ArrayList<>();
        sums.forEach((table, sum) -> {
            if (!sum.equals(before.get(table))) {
                changed.add("table " + table);
            }
        });
        return changed;
    }

    private Map<String, Long> read() {
        try (Connection connection = source.getConnection();
                Statement statement = connection.createStatement()) {
            statement.setMaxRows(MOST_ROWS);
            statement.setQueryTimeout(PATIENCE_SECONDS);
            Map<String, Long> found = new HashMap<>();
            for (String table : namesIn(connection)) {
                try (ResultSet rows = statement.executeQuery("SELECT * FROM " + table)) {
                    found.put(table, sumOf(rows));
                }
            }
            return found;
        } catch (SQLException | RuntimeException closed) {
            return null;
        }
    }

    private static List<String> namesIn(Connection connection) throws SQLException {
        List<String> names = new ArrayList<>();
        try (ResultSet tables = connection.getMetaData().getTables(null, null, "%", new String[] {"TABLE"})) {
            while (tables.next()) {
                String schema = tables.getString("TABLE_SCHEM");
                if (!"INFORMATION_SCHEMA".equalsIgnoreCase(schema)) {
                    names.add(quoted(schema) + "." + quoted(tables.getString("TABLE_NAME")));
                }
            }
        }
        return names;
    }

    private static String quoted(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** The same in whatever order the rows come. */
    private static long sumOf(ResultSet rows) throws SQLException {
        int columns = rows.getMetaData().getColumnCount();
        long sum = 0;
        while (rows.next()) {
            long hash = 1;
            for (int column = 1; column <= columns; column++) {
                hash = hash * 1_000_003 + textIn(rows, column).hashCode();
            }
            sum += hash ^ (hash >>> 29);
        }
        return sum;
    }

    private static String textIn(ResultSet row, int column) {
        try {
            return String.valueOf(row.getString(column));
        } catch (SQLException largeObject) {
            return "";
        }
    }
}
