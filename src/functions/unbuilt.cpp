#include <fmt/core.h>

#include "functions/registry.h"

namespace firesteel::functions {
namespace {

constexpr std::string_view unbuilt_names =
    " acos acosh add_months aes_decrypt aes_encrypt aggregate approx_percentile approx_top_k approx_top_k_accumulate "
    "approx_top_k_combine approx_top_k_estimate ascii asin asinh atan atan2 atanh base64 bin bit_length "
    "bitmap_and_agg bitmap_bit_position bitmap_bucket_number bitmap_construct_agg bitmap_count bitmap_or_agg bround "
    "btrim cbrt ceil ceiling char char_length character_length chr collate collation collect_union concat concat_ws "
    "contains conv convert_timezone corr cos cosh cot count_min_sketch counter_diff covar_pop covar_samp csc "
    "curdate current_database current_date current_path current_schema current_time current_timestamp "
    "current_timezone current_user date_add date_diff date_format date_from_unix_date date_part date_sub date_trunc "
    "dateadd datediff datepart day dayname dayofmonth dayofweek dayofyear decode degrees distributed_sequence_id e "
    "elt encode endswith exists exp expm1 extract factorial filter find_in_set floor forall format_number "
    "format_string from_avro from_base32 from_csv from_json from_protobuf from_unixtime from_utc_timestamp from_xml "
    "get_json_object hex histogram_numeric hll_sketch_agg hll_sketch_estimate hll_union hll_union_agg hmac hour "
    "hypot ilike initcap input_file_block_length input_file_block_start instr is_valid_utf8 is_valid_variant "
    "is_variant_null jaro_winkler_similarity java_method json_array_length json_object_keys json_tuple "
    "kll_merge_agg_bigint kll_merge_agg_double kll_merge_agg_float kll_sketch_agg_bigint kll_sketch_agg_double "
    "kll_sketch_agg_float kll_sketch_get_n_bigint kll_sketch_get_n_double kll_sketch_get_n_float "
    "kll_sketch_get_quantile_bigint kll_sketch_get_quantile_double kll_sketch_get_quantile_float "
    "kll_sketch_get_rank_bigint kll_sketch_get_rank_double kll_sketch_get_rank_float kll_sketch_merge_bigint "
    "kll_sketch_merge_double kll_sketch_merge_float kll_sketch_to_string_bigint kll_sketch_to_string_double "
    "kll_sketch_to_string_float kurtosis last_day lcase left len length levenshtein like ln localtime "
    "localtimestamp locate log log10 log1p log2 lower lpad ltrim luhn_check make_date make_dt_interval "
    "make_interval make_time make_timestamp make_timestamp_ltz make_timestamp_ntz make_valid_utf8 make_ym_interval "
    "map_filter map_zip_with mask measure median minute mode month monthname months_between next_day now "
    "octet_length overlay parse_json parse_url percentile percentile_approx percentile_cont percentile_disc pi "
    "position pow power printf quarter quote radians randn randstr reduce reflect regexp regexp_count "
    "regexp_extract regexp_extract_all regexp_instr regexp_like regexp_replace regexp_substr regr_avgx regr_avgy "
    "regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy repeat replace reverse right rint "
    "rlike round rpad rtrim schema_of_avro schema_of_csv schema_of_json schema_of_variant schema_of_variant_agg "
    "schema_of_xml sec second sentences sequence session_user session_window shuffle sign signum sin sinh skewness "
    "soundex space split split_part sqrt st_asbinary st_geogfromwkb st_geomfromwkb st_setsrid st_srid startswith "
    "std stddev stddev_pop stddev_samp substr substring substring_index tan tanh theta_difference "
    "theta_intersection theta_intersection_agg theta_sketch_agg theta_sketch_estimate theta_union theta_union_agg "
    "time time_bucket time_diff time_from_micros time_from_millis time_from_seconds time_to_micros time_to_millis "
    "time_to_seconds time_trunc timestamp_micros timestamp_millis timestamp_nanos timestamp_seconds timestampadd "
    "timestampdiff to_avro to_base32 to_binary to_char to_csv to_date to_json to_number to_protobuf to_time "
    "to_timestamp to_timestamp_ltz to_timestamp_ntz to_unix_timestamp to_utc_timestamp to_varchar to_variant_object "
    "to_xml transform transform_keys transform_values translate trim trunc try_aes_decrypt try_make_interval "
    "try_make_timestamp try_make_timestamp_ltz try_make_timestamp_ntz try_parse_json try_parse_url try_reflect "
    "try_to_binary try_to_date try_to_number try_to_time try_to_timestamp try_url_decode try_validate_utf8 "
    "try_variant_array_append try_variant_get try_variant_insert try_variant_set tuple_difference_double "
    "tuple_difference_integer tuple_difference_theta_double tuple_difference_theta_integer "
    "tuple_intersection_agg_double tuple_intersection_agg_integer tuple_intersection_double "
    "tuple_intersection_integer tuple_intersection_theta_double tuple_intersection_theta_integer "
    "tuple_sketch_agg_double tuple_sketch_agg_integer tuple_sketch_estimate_double tuple_sketch_estimate_integer "
    "tuple_sketch_summary_double tuple_sketch_summary_integer tuple_sketch_theta_double tuple_sketch_theta_integer "
    "tuple_union_agg_double tuple_union_agg_integer tuple_union_double tuple_union_integer tuple_union_theta_double "
    "tuple_union_theta_integer ucase unbase64 unhex uniform unix_date unix_micros unix_millis unix_nanos "
    "unix_seconds unix_timestamp unwrap_udt upper url_decode url_encode user validate_utf8 var_pop var_samp "
    "variance variant_array_append variant_delete variant_explode variant_explode_outer variant_get variant_insert "
    "variant_set variant_strip_nulls vector_avg vector_cosine_similarity vector_inner_product vector_l2_distance "
    "vector_norm vector_normalize vector_sum version weekday weekofyear width_bucket window window_time xpath "
    "xpath_boolean xpath_double xpath_float xpath_int xpath_long xpath_number xpath_short xpath_string year "
    "zip_with || ";

}  // namespace

bool is_unbuilt_function(std::string_view name) {
  return name.find(' ') == std::string_view::npos &&
         unbuilt_names.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

}  // namespace firesteel::functions
