/* OME-TIFF describes scenes in XML, and tells which directory of which file holds each plane. */
#include "base/region.h"
#include "base/type.h"
#include "formats/gdal/stack.h"
#include "message.h"

#include <cpl_minixml.h>
#include <inttypes.h>
#include <stdlib.h>

#define ADVICE "join them into one file (bfconvert), or name a page, as in 'GTIFF_DIR:1:%s'"

static bool recognizes(const char *text)
{
    return strstr(text, "openmicroscopy.org") && (strstr(text, "<OME") || strstr(text, ":OME"));
}

/* Finds the next element of this name, whatever its prefix, among `node` and those that follow. */
static CPLXMLNode *find(CPLXMLNode *node, const char *name)
{
    for (; node; node = node->psNext) {
        const char *colon = strchr(node->pszValue, ':');
        if (node->eType == CXT_Element && strcmp(colon ? colon + 1 : node->pszValue, name) == 0)
            break;
    }
    return node;
}

static CPLXMLNode *child(const CPLXMLNode *parent, const char *name)
{
    return parent ? find(parent->psChild, name) : NULL;
}

static void remove_child(CPLXMLNode *parent, CPLXMLNode *node)
{
    if (node && CPLRemoveXMLChild(parent, node))
        CPLDestroyXMLNode(node);
}

static void remove_attribute(CPLXMLNode *element, const char *name)
{
    remove_child(element, CPLGetXMLNode(element, name));
}

static int64_t number_of(const CPLXMLNode *element, const char *name, int64_t otherwise)
{
    const char *text = CPLGetXMLValue(element, name, NULL);
    return text ? strtoll(text, NULL, 10) : otherwise;
}

/* The arrays have an entry for each page, since every plane needs one. */
typedef struct ome_reading {
    const cli_tiff_pages *pages;
    CPLXMLNode *root;
    cli_scene *scenes;
    size_t scene_count;
    int64_t *plane_pages; /* A plane that has no page yet has -1. */
    bool *is_taken;
    int64_t plane_count;
} ome_reading;

/* A file that was renamed is still known by its UUID. */
static bool is_this_file(const ome_reading *ome, const CPLXMLNode *file)
{
    const char *own = CPLGetXMLValue(ome->root, "UUID", NULL);
    const char *name = CPLGetXMLValue(file, "FileName", NULL);
    return (own && EQUAL(own, CPLGetXMLValue(file, NULL, ""))) ||
           (name ? strcmp(name, CPLGetFilename(ome->pages->path)) == 0 : !own);
}

/* SizeC counts the samples within a page too. */
static bool read_scene(const CPLXMLNode *pixels, cli_scene *scene)
{
    const char *order = CPLGetXMLValue(pixels, "DimensionOrder", "");
    *scene = (cli_scene){"", {0}};
    if (strlen(order) != 5 || !strchr(order + 2, 'Z') || !strchr(order + 2, 'C') ||
        !strchr(order + 2, 'T'))
        return false;
    const CPLXMLNode *channel = child(pixels, "Channel");
    const int64_t samples = channel ? clp_max(number_of(channel, "SamplesPerPixel", 1), 1) : 1;
    for (int axis = 0; axis < 3; axis++) {
        const char letter = order[4 - axis];
        const int64_t size = number_of(pixels, CPLSPrintf("Size%c", letter), 1);
        scene->letters[axis] = letter;
        scene->sizes[axis] = clp_max(letter == 'C' ? size / samples : size, 1);
    }
    return true;
}

static int compare_numbers(const void *number, const void *page)
{
    const int64_t ours = *(const int64_t *)number;
    const int64_t theirs = ((const cli_tiff_page *)page)->number;
    return (ours > theirs) - (ours < theirs);
}

/* Gives -1 if the directory is a thumbnail, or is absent. */
static int64_t page_of(const cli_tiff_pages *pages, int64_t directory)
{
    const cli_tiff_page *page =
        bsearch(&directory, pages->list, (size_t)pages->count, sizeof *page, compare_numbers);
    return page ? page - pages->list : -1;
}

/* Gives -1 if the place lies outside the scene. */
static int64_t first_plane_of(const CPLXMLNode *data, const cli_scene *scene)
{
    int64_t plane = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t place = number_of(data, CPLSPrintf("First%c", scene->letters[axis]), 0);
        if (place < 0 || place >= scene->sizes[axis])
            return -1;
        plane = plane * scene->sizes[axis] + place;
    }
    return plane;
}

/* Gives pages to the newest scene's planes, from `plane` on. */
static void assign(ome_reading *ome, int64_t plane, int64_t page, int64_t count)
{
    const int64_t planes = cli_scene_planes(&ome->scenes[ome->scene_count]);
    for (; count > 0 && plane < planes && page < ome->pages->count && !ome->is_taken[page];
         count--) {
        ome->is_taken[page] = true;
        ome->plane_pages[ome->plane_count + plane++] = page++;
    }
}

/* The element is changed to fit a file of any name that has no thumbnails. */
static void read_data(ome_reading *ome, CPLXMLNode *data)
{
    const int64_t directory = number_of(data, "IFD", -1);
    const int64_t page = directory < 0 ? 0 : page_of(ome->pages, directory);
    const int64_t plane = first_plane_of(data, &ome->scenes[ome->scene_count]);
    const int64_t count = number_of(data, "NumPlanes", directory < 0 ? INT64_MAX : 1);
    if (page >= 0 && plane >= 0)
        assign(ome, plane, page, number_of(data, "PlaneCount", count));
    if (directory >= 0)
        (void)CPLSetXMLValue(data, "#IFD", CPLSPrintf(CPL_FRMT_GIB, (GIntBig)page));
    remove_child(data, child(data, "UUID"));
}

static clplace_status check_files(const ome_reading *ome, const CPLXMLNode *pixels)
{
    for (CPLXMLNode *data = child(pixels, "TiffData"); data;
         data = find(data->psNext, "TiffData")) {
        const CPLXMLNode *file = child(data, "UUID");
        if (file && !is_this_file(ome, file))
            return cli_fail("it is one of a set of OME files, with planes in '%s'; " ADVICE,
                            CPLGetXMLValue(file, "FileName", "another"), ome->pages->path);
    }
    return CLPLACE_OK;
}

static clplace_status refuse_missing_planes(const ome_reading *ome)
{
    return cli_fail("its OME description has planes that are in none of its %" PRId64 " pages; to "
                    "take a page alone, name it as in 'GTIFF_DIR:1:%s'",
                    ome->pages->count, ome->pages->path);
}

static clplace_status read_pixels(ome_reading *ome, const CPLXMLNode *pixels)
{
    cli_scene scene;
    if (!pixels || !read_scene(pixels, &scene))
        return cli_fail("its OME description does not give the order of its axes");
    CLP_TRY(check_files(ome, pixels));
    const int64_t planes = cli_scene_planes(&scene);
    if (planes > ome->pages->count - ome->plane_count)
        return refuse_missing_planes(ome);
    ome->scenes[ome->scene_count] = scene;
    int64_t *plane_pages = ome->plane_pages + ome->plane_count;
    for (int64_t i = 0; i < planes; i++)
        plane_pages[i] = -1;
    CPLXMLNode *data = child(pixels, "TiffData");
    if (!data)
        assign(ome, 0, ome->plane_count, planes);
    for (; data; data = find(data->psNext, "TiffData"))
        read_data(ome, data);
    for (int64_t i = 0; i < planes; i++) {
        if (plane_pages[i] < 0)
            return refuse_missing_planes(ome);
    }
    ome->scene_count++;
    ome->plane_count += planes;
    return CLPLACE_OK;
}

static bool is_thumbnail(const ome_reading *ome, const CPLXMLNode *pixels)
{
    const CPLXMLNode *data = child(pixels, "TiffData");
    const int64_t directory = data ? number_of(data, "IFD", -1) : -1;
    return directory >= 0 && directory < ome->pages->directory_count &&
           page_of(ome->pages, directory) < 0;
}

static clplace_status read_images(ome_reading *ome)
{
    if (child(ome->root, "BinaryOnly"))
        return cli_fail("it is one of a set of OME files, which '%s' describes; " ADVICE,
                        CPLGetXMLValue(child(ome->root, "BinaryOnly"), "MetadataFile", "another"),
                        ome->pages->path);
    for (CPLXMLNode *image = child(ome->root, "Image"), *next; image; image = next) {
        next = find(image->psNext, "Image");
        if (is_thumbnail(ome, child(image, "Pixels")))
            remove_child(ome->root, image);
        else
            CLP_TRY(read_pixels(ome, child(image, "Pixels")));
    }
    remove_attribute(ome->root, "UUID");
    return CLPLACE_OK;
}

static clplace_status read_tree(const cli_stack_reading *reading, CPLXMLNode *root)
{
    const cli_tiff_pages *pages = &reading->stack->pages;
    const size_t count = (size_t)pages->count;
    ome_reading ome = {pages, root, .scenes = calloc(count, sizeof *ome.scenes),
                       .plane_pages = calloc(count, sizeof *ome.plane_pages),
                       .is_taken = calloc(count, sizeof *ome.is_taken)};
    clplace_status status =
        ome.scenes && ome.plane_pages && ome.is_taken ? read_images(&ome) : clp_fail_host_memory();
    if (status == CLPLACE_OK)
        status = cli_stack_arrange(reading, ome.scenes, ome.scene_count, ome.plane_pages);
    free(ome.scenes);
    free(ome.plane_pages);
    free(ome.is_taken);
    return status;
}

static clplace_status read_stack(const cli_stack_reading *reading, const char *text)
{
    CPLXMLNode *tree = CPLParseXMLString(text);
    CPLXMLNode *root = find(tree, "OME");
    clplace_status status = cli_gdal_check(tree != NULL);
    if (status != CLPLACE_OK)
        clp_error_prefix("its OME description is damaged");
    else if (root)
        status = read_tree(reading, root);
    if (status == CLPLACE_OK && root)
        reading->stack->description = CPLSerializeXMLTree(tree);
    CPLDestroyXMLNode(tree);
    /* This annotation folds angles or phases into Z. */
    reading->axes->is_unclear |= strstr(text, "ModuloAlongZ") != NULL;
    return status;
}

static const char *type_name(clplace_type type)
{
    if (clp_type_is_float(type))
        return type == CLPLACE_FLOAT32 ? "float" : "double";
    return clplace_type_name(type);
}

/* Readers take the byte order and the interleaving from the TIFF itself. */
static void update_pixels(CPLXMLNode *pixels, const cli_sink_plan *plan)
{
    (void)CPLSetXMLValue(pixels, "#Type", plan->bits == 1 ? "bit" : type_name(plan->type));
    if (cli_stack_changes_values(plan) || plan->type != plan->source->raster.type)
        remove_attribute(pixels, "SignificantBits");
    remove_attribute(pixels, "BigEndian");
    remove_attribute(pixels, "Interleaved");
    for (CPLXMLNode *plane = child(pixels, "Plane"); plane; plane = find(plane->psNext, "Plane"))
        remove_child(plane, child(plane, "HashSHA1"));
}

static char *update(const char *text, const cli_sink_plan *plan)
{
    CPLXMLNode *tree = CPLParseXMLString(text);
    for (CPLXMLNode *image = child(find(tree, "OME"), "Image"); image;
         image = find(image->psNext, "Image"))
        update_pixels(child(image, "Pixels"), plan);
    char *updated = CPLSerializeXMLTree(tree);
    CPLDestroyXMLNode(tree);
    /* Some readers know the dialect by the text's last letters. */
    char *line_end = updated ? strrchr(updated, '\n') : NULL;
    if (line_end && !line_end[1])
        *line_end = '\0';
    return updated;
}

const cli_stack_dialect cli_ome_dialect = {recognizes, read_stack, update, .has_intensities = true};
