package caseharden.api;

import static caseharden.protocol.JsonObjects.object;

import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import javax.sql.DataSource;

/** The application's tables, and the rows that they had at its start. It puts those back as the tests will. */
final class Database {
    private static final int MOST_ROWS = 20_000;

    private final DataSource source;
    /** Each comes after those that it refers to. */
    private final List<Table> tables = new ArrayList<>();

    private static final class Table {
        String name;
        /** As a statement must write it. */
        String written;

        final List<Object> columns = new ArrayList<>();
        /** By column, the table that it refers to. */
        final Map<String, String> parents = new TreeMap<>();

        final List<Object[]> rows = new ArrayList<>();
    }

    private interface Work {
        void on(Connection connection) throws SQLException;
    }

    /** Fails if the rows cannot be put back, and then leaves them as they were. */
    Database(DataSource source) throws SQLException {
        this.source = source;
        transact(this::read);
        restore();
    }

    private void read(Connection connection) throws SQLException {
        DatabaseMetaData meta = connection.getMetaData();
        Map<String, Table> found = new TreeMap<>();
        String[] kinds = {"TABLE", "BASE TABLE"};
        try (ResultSet listed = meta.getTables(connection.getCatalog(), connection.getSchema(), "%", kinds)) {
            while (listed.next()) {
                Table table = new Table();
                table.name = listed.getString("TABLE_NAME");
                table.written = written(table.name, meta);
                if (!table.name.toLowerCase(Locale.ROOT).matches("flyway_.*|databasechangelog.*")) {
                    found.put(table.name, table);
                }
            }
        }
        for (Table table : found.values()) {
            describe(table, connection);
            save(table, connection);
        }
        while (!found.isEmpty()) {
            Table next = found.values().stream()
                    .filter(it -> it.parents.values().stream().allMatch(p -> p.equals(it.name) || !found.containsKey(p)))
                    .findFirst()
                    .orElseThrow(() -> new SQLException("some of these refer to each other: " + found.keySet()));
            tables.add(found.remove(next.name));
        }
    }

    private static String written(String name, DatabaseMetaData meta) throws SQLException {
        String unquoted = meta.storesUpperCaseIdentifiers()
                ? name.toUpperCase(Locale.ROOT)
                : meta.storesLowerCaseIdentifiers() ? name.toLowerCase(Locale.ROOT) : name;
        boolean isReserved = name.matches("(?i)user|order|group|key|value|year|month|day|table|check|limit|end|from|to");
        if (name.equals(unquoted) && name.matches("[A-Za-z]\\w*") && !isReserved) {
            return name;
        }
        String quote = meta.getIdentifierQuoteString().trim();
        return quote + name.replace(quote, quote + quote) + quote;
    }

    private static void describe(Table table, Connection connection) throws SQLException {
        DatabaseMetaData meta = connection.getMetaData();
        String catalog = connection.getCatalog();
        String schema = connection.getSchema();
        Map<String, String> referred = new HashMap<>();
        try (ResultSet keys = meta.getImportedKeys(catalog, schema, table.name)) {
            while (keys.next()) {
                table.parents.put(keys.getString("FKCOLUMN_NAME"), keys.getString("PKTABLE_NAME"));
                referred.put(keys.getString("FKCOLUMN_NAME"), keys.getString("PKCOLUMN_NAME"));
            }
        }
        List<String> key = new ArrayList<>();
        try (ResultSet keys = meta.getPrimaryKeys(catalog, schema, table.name)) {
            while (keys.next()) {
                key.add(keys.getString("COLUMN_NAME"));
            }
        }
        try (ResultSet columns = meta.getColumns(catalog, schema, table.name, "%")) {
            while (columns.next()) {
                // The name is taken as a pattern, in which an underscore stands for any character.
                if (!table.name.equals(columns.getString("TABLE_NAME"))) {
                    continue;
                }
                String name = columns.getString("COLUMN_NAME");
                Map<String, Object> column = object("name", name, "written", written(name, meta));
                column.put("jdbc_type", columns.getInt("DATA_TYPE"));
                column.put("type_name", columns.getString("TYPE_NAME"));
                column.put("size", columns.getInt("COLUMN_SIZE"));
                column.put("is_required", columns.getInt("NULLABLE") == DatabaseMetaData.columnNoNulls);
                column.put("is_key", key.contains(name));
                String parent = table.parents.get(name);
                column.put("parent", parent == null ? null : new String[] {parent, referred.get(name)});
                table.columns.add(column);
            }
        }
    }

    private static void save(Table table, Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT * FROM " + table.written)) {
            while (rows.next()) {
                if (table.rows.size() == MOST_ROWS) {
                    throw new SQLException(table.name + " has more than " + MOST_ROWS + " rows");
                }
                Object[] row = new Object[rows.getMetaData().getColumnCount()];
                for (int i = 0; i < row.length; i++) {
                    Object value = rows.getObject(i + 1);
                    row[i] = value instanceof Blob
                            ? rows.getBytes(i + 1)
                            : value instanceof Clob ? rows.getString(i + 1) : value;
                }
                table.rows.add(row);
            }
        }
    }

    List<Object> describe() {
        List<Object> described = new ArrayList<>();
        for (Table table : tables) {
            Map<String, Object> firstRow = new LinkedHashMap<>();
            for (int i = 0; i < table.columns.size() && !table.rows.isEmpty(); i++) {
                Object value = table.rows.get(0)[i];
                boolean isWhole = value instanceof Long || value instanceof Integer;
                firstRow.put((String) ((Map<?, ?>) table.columns.get(i)).get("name"), isWhole ? value : "" + value);
            }
            described.add(object(
                    "name", table.name, "written", table.written, "columns", table.columns, "first_row", firstRow));
        }
        return described;
    }

    /** Returns the names of the tables that held more rows than at the start. */
    List<String> restore() throws SQLException {
        List<String> grown = new ArrayList<>();
        transact(connection -> {
            try (Statement statement = connection.createStatement()) {
                for (int i = tables.size() - 1; i >= 0; i--) {
                    Table table = tables.get(i);
                    if (statement.executeUpdate("DELETE FROM " + table.written) > table.rows.size()) {
                        grown.add(table.name);
                    }
                }
            }
            for (Table table : tables) {
                insertRows(table, connection);
            }
        });
        return grown;
    }

    private static void insertRows(Table table, Connection connection) throws SQLException {
        if (table.rows.isEmpty()) {
            return;
        }
        String marks = String.join(", ", Collections.nCopies(table.rows.get(0).length, "?"));
        try (PreparedStatement insert =
                connection.prepareStatement("INSERT INTO " + table.written + " VALUES (" + marks + ")")) {
            for (Object[] row : table.rows) {
                for (int i = 0; i < row.length; i++) {
                    insert.setObject(i + 1, row[i]);
                }
                insert.executeUpdate();
            }
        }
    }

    void execute(String sql) throws SQLException {
        transact(connection -> {
            try (Statement statement = connection.createStatement()) {
                statement.executeUpdate(sql);
            }
        });
    }

    private void transact(Work work) throws SQLException {
        try (Connection connection = source.getConnection()) {
            boolean commitsByItself = connection.getAutoCommit();
            connection.setAutoCommit(false);
            try {
                work.on(connection);
                connection.commit();
            } catch (SQLException | RuntimeException error) {
                connection.rollback();
                throw error;
            } finally {
                connection.setAutoCommit(commitsByItself);
            }
        }
    }
}
