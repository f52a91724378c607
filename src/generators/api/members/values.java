private static HttpServer stub;

/** Every address that a test gives to the application leads here. */
private static int stubPort() throws IOException {
    if (stub == null) {
        stub = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        stub.createContext("/", call -> {
            call.sendResponseHeaders(200, -1);
            call.close();
        });
        stub.start();
    }
    return stub.getAddress().getPort();
}

private static String unique() {
    return UUID.randomUUID().toString().substring(0, 8);
}

private static Map<String, String> basic(String user, String password) {
    byte[] credentials = (user + ":" + password).getBytes(UTF_8);
    Map<String, String> headers = anonymously();
    headers.put("Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials));
    return headers;
}
