@Autowired
private MockMvc mvc;

private ResultActions send(«Headers, »MockHttpServletRequestBuilder request) throws Exception {
    «user.»forEach(request::header);
    ResultActions reply = mvc.perform(request);
    «afterwards»
    return reply;
}

private ResultActions send(«Headers, »MockHttpServletRequestBuilder request, String json)
        throws Exception {
    return send(«user, »request.contentType(MediaType.APPLICATION_JSON).content(json));
}

private static Object field(ResultActions reply, String path) throws Exception {
    return JsonPath.read(reply.andReturn().getResponse().getContentAsString(), path);
}

private static String createdId(ResultActions reply) {
    return reply.andReturn().getResponse().getHeader("Location").replaceAll(".*/", "");
}
