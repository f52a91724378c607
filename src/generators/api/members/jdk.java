private static final HttpClient CLIENT = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

private HttpResponse<String> send(«Headers, »String method, String path) throws Exception {
    return send(«user, »method, path, null);
}

private HttpResponse<String> send(«Headers, »String method, String path, String body,
        String... headers) throws Exception {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base() + path)).timeout(Duration.ofSeconds(30));
    request.method(method, body == null ? BodyPublishers.noBody() : BodyPublishers.ofString(body));
    if (body != null) {
        request.setHeader("Content-Type", "application/json");
    }
    for (int i = 0; i < headers.length; i += 2) {
        request.setHeader(headers[i], headers[i + 1]);
    }
    «user.»forEach(request::setHeader);
    HttpResponse<String> reply = CLIENT.send(request.build(), BodyHandlers.ofString());
    «afterwards»
    return reply;
}

/** The first field of this name in a reply's JSON. */
private static String field(HttpResponse<String> reply, String name) {
    Matcher found = Pattern.compile("\"" + name + "\"\\s*:\\s*(\"[^\"]*\"|[^,}\\]\\s]*)").matcher(reply.body());
    return found.find() ? found.group(1).replace("\"", "") : "null";
}

private static String createdId(HttpResponse<String> reply) {
    return reply.headers().firstValue("Location").orElse("").replaceAll(".*/", "");
}

private static List<String> cookies(HttpResponse<String> reply) {
    return reply.headers().allValues("Set-Cookie");
}
