add_library(support STATIC host_pages.cpp log.cpp process.cpp recycling.cpp region.cpp settings.cpp text.cpp
            thread.cpp whole_file.cpp worker_pool.cpp)
