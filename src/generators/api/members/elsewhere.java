private static final String BASE_URL = System.getProperty("api.url", «base»);

private static String base() {
    return BASE_URL;
}
