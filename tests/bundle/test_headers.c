/* Which safetensors files are read, and what the others are refused for. */
#include "bundle/models.h"
#include "bundle/safetensors.h"

#define TENSOR(name, dtype, shape, offsets) \
    "'" name "':{'dtype':'" dtype "','shape':[" shape "],'data_offsets':[" offsets "]}"
#define PAIR(first, second) "{" TENSOR("a", "U8", "4", first) "," TENSOR("b", "U8", "4", second) "}"
#define ONE(dtype, shape, offsets) "{" TENSOR("a", dtype, shape, offsets) "}"

static const struct {
    const char *header;
    size_t data_bytes;
    const char *reason;
} damaged[] = {
    {PAIR("0,4", "2,6"), 6, "tensors 'a' and 'b' overlap"},
    {PAIR("0,4", "0,4"), 4, "tensors 'a' and 'b' overlap"},
    {PAIR("0,4", "4,8"), 7, "tensor 'b': its offsets 4 to 8 are out of range"},
    {PAIR("0,4", "5,9"), 9, "cover bytes 4 to 5"},
    {PAIR("1,5", "5,9"), 9, "cover bytes 0 to 1"},
    {PAIR("0,4", "4,8"), 9, "cover bytes 8 to 9"},
    {PAIR("0,4", "8,4"), 8, "rising order"},
    {PAIR("-4,0", "0,4"), 4, "rising order"},
    {PAIR("0,4", "4.0,8"), 8, "rising order"},
    {PAIR("0,4", "4,8,8"), 8, "rising order"},
    {PAIR("0,4", "4,9223372036854775807"), 8, "out of range"},
    {PAIR("0,4", "4,18446744073709551615"), 8, "too big"},
    {ONE("F32", "3", "0,8"), 8, "3 elements of F32 do not make the 8 bytes"},
    {ONE("F4", "3", "0,1"), 1, "3 elements of F4"},
    {ONE("U8", "4294967296,4294967296", "0,0"), 0, "too large"},
    {ONE("U8", "-1,-1", "0,1"), 1, "axis 0 of its shape"},
    {ONE("U8\\u0000", "1", "0,1"), 1, "no dtype"},
    {"{" TENSOR("a", "U8", "1", "0,1") "," TENSOR("a", "U8", "1", "0,1") "}", 1, "duplicate"},
    {"{'a':{'dtype':'U8','data_offsets':[0,1]}}", 1, "shape is not a list"},
    {"{'a':7}", 0, "no dtype"},
    {"{'__metadata__':{'step':7}}", 0, "metadata 'step' is not a string"},
    {"{'__metadata__':[]}", 0, "not an object"},
    {"[]", 0, "not an object"},
    {"", 0, "header is damaged"},
};

static void assert_unread(const char *path, const char *reason)
{
    clp_safetensors file;
    ck_assert_int_ne(clp_safetensors_open(&file, path), CLPLACE_OK);
    assert_contains(clplace_error_message(), path);
    assert_contains(clplace_error_message(), reason);
    clp_safetensors_close(&file);
}

START_TEST(a_damaged_header_is_refused)
{
    for (size_t i = 0; i < CLP_COUNT(damaged); i++) {
        write_raw_model(test_path("m"), damaged[i].header, NULL, damaged[i].data_bytes);
        assert_unread(test_path("m"), damaged[i].reason);
    }
}
END_TEST

START_TEST(other_files_are_named)
{
    static const char *const files[][2] = {{"", "cut short"},
                                           {"\x40", "cut short"},
                                           {"version https://git-lfs.example/spec/v1\n", "Git LFS"},
                                           {"PK\3\4 and more", "PyTorch"},
                                           {"<html></html>", "not safetensors"}};
    for (size_t i = 0; i < CLP_COUNT(files); i++) {
        test_write_file(test_path("m"), files[i][0], strlen(files[i][0]));
        assert_unread(test_path("m"), files[i][1]);
    }
    assert_unread(test_folder(), "a folder");
    assert_unread(test_path("absent"), "No such file");
}
END_TEST

START_TEST(unusual_tensors_are_read)
{
    write_raw_model(test_path("m"),
                    " {'__metadata__':null,"                             //
                    TENSOR("future", "F3_NEW", "8", "4,7") ","           //
                    TENSOR("empty", "F32", "5,0", "4,4") ","             //
                    TENSOR("deep", "I8", "1,1,1,1,1,1,1,1,2", "7,9") "," //
                    TENSOR("scalar", "F32", "", "0,4") "}  \n",
                    "abcdefghi", 9);
    clp_safetensors file;
    assert_ok(clp_safetensors_open(&file, test_path("m")));
    const clp_tensor *tensors = file.header.tensors;
    ck_assert_uint_eq(file.header.count, 4);
    ck_assert_str_eq(tensors[0].name, "scalar");
    ck_assert(tensors[0].form.rank == 1 && tensors[0].form.shape[0] == 1);
    ck_assert(tensors[1].form.rank == 2 && tensors[1].bytes == 0);
    ck_assert(tensors[2].form.type == CLPLACE_OPAQUE && tensors[3].form.type == CLPLACE_OPAQUE);
    char read[3] = "";
    assert_ok(clp_safetensors_read(&file, &tensors[2], 1, 2, read));
    ck_assert_str_eq(read, "fg");
    clp_safetensors_close(&file);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_damaged_header_is_refused);
    tcase_add_test(tests, other_files_are_named);
    tcase_add_test(tests, unusual_tensors_are_read);
}
