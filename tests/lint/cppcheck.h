/* What cppcheck must know of the headers that it does not read. */
#define CLP_VERSION "0"
#define CLP_EACH_PROGRAM(X)
#define START_TEST(name) static void name(int _i)
#define END_TEST
#define ck_assert_msg(condition, ...) ((condition) ? (void)0 : (printf(__VA_ARGS__), abort()))
#define ck_assert(condition) ((condition) ? (void)0 : abort())
#define ck_assert_ptr_nonnull(pointer) ck_assert(pointer)

/* Its own description wrongly forbids a NULL comparison. */
#define scandir undescribed_scandir
