@Value("${local.server.port}")
private int port;

private String base() {
    return "http://127.0.0.1:" + port + «path»;
}
