/** Each comes after those that it refers to. */
private static final String[] TABLES = {«tables»};

private final Map<String, List<Map<String, Object>>> savedRows = new HashMap<>();

@Autowired
private JdbcTemplate database;

«@Before»
«public»void saveRows() {
    for (String table : TABLES) {
        savedRows.put(table, database.queryForList("SELECT * FROM " + table));
    }
}

«@After»
«public»void restoreRows() {
    for (int i = TABLES.length - 1; i >= 0; i--) {
        database.update("DELETE FROM " + TABLES[i]);
    }
    for (String table : TABLES) {
        for (Map<String, Object> row : savedRows.get(table)) {
            String marks = String.join(", ", Collections.nCopies(row.size(), "?"));
            database.update("INSERT INTO " + table + " VALUES (" + marks + ")", row.values().toArray());
        }
    }
}
