tailrace_test(columns SOURCES columns_test.cc USES tailrace::columns)
