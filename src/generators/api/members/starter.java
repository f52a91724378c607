@Autowired
private org.springframework.context.ApplicationContext context;

@Test
public void start() {
    org.springframework.core.env.Environment settings = context.getEnvironment();
    String path = settings.getProperty("server.servlet.context-path", settings.getProperty("spring.webflux.base-path", ""));
    List<Object> executors = new java.util.ArrayList<>();
    for (ThreadPoolTaskExecutor each : context.getBeansOfType(ThreadPoolTaskExecutor.class).values()) {
        executors.add(each.getThreadPoolExecutor());
    }
    caseharden.runtime.Driver.run(new Object[] {
        "http://127.0.0.1:" + settings.getProperty("local.server.port") + path.replaceAll("/$", ""),
        context.getBeanProvider(javax.sql.DataSource.class).getIfUnique(),
        «awaits» ? executors : Collections.emptyList()
    });
}
