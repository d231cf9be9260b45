keyreel_library(test_places SOURCES places.cc PUBLIC keyreel_store keyreel_test_support)
keyreel_library(test_server SOURCES test_server.cc PUBLIC keyreel_grpc_server keyreel_sdk keyreel_test_places)

keyreel_test(store_test
  SOURCES bucket_address_test.cc fault_test.cc faulty_disk.cc store_test.cc
  PRIVATE keyreel_library keyreel_test_places SQLite::SQLite3)
keyreel_test(library_test
  SOURCES character_test.cc links_test.cc serving_test.cc temporary_test.cc versions_test.cc
  PRIVATE keyreel_test_server)
keyreel_test(access_test SOURCES access_test.cc journal_test.cc limits_test.cc PRIVATE keyreel_test_server)
keyreel_test(review_test SOURCES review_test.cc search_test.cc PRIVATE keyreel_test_server)
keyreel_test(merging_test SOURCES merging_test.cc PRIVATE keyreel_test_server)
keyreel_test(upkeep_test
  SOURCES archive_test.cc copy_test.cc model_test.cc resume_test.cc trash_test.cc
  PRIVATE keyreel_test_server)
keyreel_test(cluster_test UNLISTED
  SOURCES packs_test.cc peers_test.cc
  PRIVATE keyreel_test_server keyreel_swaying_clips)

# The same programs again, on PostgreSQL and S3. Faults are those of SQLite's disk.
function(keyreel_cluster_test name)
  list(TRANSFORM ARGN PREPEND "${PROJECT_BINARY_DIR}/tests/bin/")
  add_test(NAME OnCluster.${name}
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/on_cluster.sh" ${ARGN} -- --gtest_brief=1 --gtest_filter=-Faults.*)
  set_tests_properties(OnCluster.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200 ENVIRONMENT RC_PARAMS=seed=20261225)
endfunction()
keyreel_cluster_test(Library store_test library_test access_test review_test merging_test sdk_test)
keyreel_cluster_test(UpkeepAndPeers upkeep_test cluster_test)
