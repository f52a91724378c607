private RequestSpecification request(«Headers») {
    RequestSpecification request = given().baseUri(base()).urlEncodingEnabled(false).redirects().follow(false);
    «user.»forEach(request::header);
    return request.filter((sent, expected, chain) -> {
        Response reply = chain.next(sent, expected);
        «afterwards»
        return reply;
    });
}

private static Object field(ValidatableResponse reply, String path) {
    return reply.extract().path(path);
}

private static String createdId(ValidatableResponse reply) {
    return reply.extract().header("Location").replaceAll(".*/", "");
}

private static List<String> cookies(ValidatableResponse reply) {
    return reply.extract().headers().getValues("Set-Cookie");
}
